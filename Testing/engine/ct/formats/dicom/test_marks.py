import pytest

from colonialwalk.ct.formats.dicom.marks import percent_in_text


@pytest.mark.parametrize(
    ("text", "percent"),
    [
        ("CorCTA  0.6  B26f  BestDiast 72 %", 72),
        ("Cardiac, 40.0%", 40),
        ("0.6,75%", 75),
        ("Herz 37,5 %", 37.5),
        ("0%", 0),
        ("75% ASIR 40%", 75),
        ("Ventricular 30%", 30),
        ("Func 1.5 B26f 0 - 90 %", None),
        ("10%-90%", None),
        ("5% to 95%", None),
        ("40% 75%", None),
        ("CHEST ASiR-V 50%", None),
        ("CHEST 30% ASIR", None),
        ("Zoom 200%", None),
        ("Chest 1.0", None),
    ],
)
def test_only_a_lone_percentage_is_a_phase(text, percent):
    assert percent_in_text(text) == percent
