"""The eight landmarks. Arrays of them have shape (8, 3), in the order of NAMES."""

TITLES = {
    "hinge_r": "Right coronary hinge",
    "hinge_n": "Non-coronary hinge",
    "hinge_l": "Left coronary hinge",
    "commissure_rn": "Right/non-coronary commissure",
    "commissure_nl": "Non-coronary/left commissure",
    "commissure_lr": "Left/right commissure",
    "ostium_r": "Right coronary ostium",
    "ostium_l": "Left coronary ostium",
}
NAMES = tuple(TITLES)
HINGES, COMMISSURES, OSTIA = slice(0, 3), slice(3, 6), slice(6, 8)
