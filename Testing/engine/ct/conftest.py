import numpy as np
import pytest

from colonialwalk.ct.geometry import affine, rotation
from colonialwalk.ct.volume import CT
from colonialwalk.errors import InputError


@pytest.fixture
def ct():
    """Noise on an oblique grid with three different sizes and spacings, so that any mix-up shows."""
    hu = np.random.default_rng(0).integers(-1024, 2000, (6, 20, 24), dtype=np.int16)
    linear = rotation(np.array([0.1, -0.2, 0.3])) * [0.7, 0.9, 2.0]
    return CT(hu, affine(linear, np.array([-30.0, 12.5, 400.0])))


@pytest.fixture
def beat(ct):
    return [CT(ct.hu + np.int16(n), ct.index_to_lps) for n in range(3)]


@pytest.fixture
def refused(capfd):
    """Asserts a one-line refusal that names nobody, with nothing printed beside it."""

    def check(read, path, match, error=InputError, **choices):
        with pytest.raises(error, match=match) as caught:
            read(path, **choices)
        message = str(caught.value).replace(str(path), "")
        assert not any(text in message for text in ("\n", "Secret", "1.2.826"))
        assert capfd.readouterr() == ("", "")

    return check
