import pytest

from support.header import Header

WITHOUT_SIMD = pytest.param("clang++ -x c++ -std=c++11 -DSOUTHPAW_NO_SIMD", marks=pytest.mark.slow)


@pytest.fixture(scope="session", params=["gcc -std=c99", WITHOUT_SIMD])
def c(request, tmp_path_factory):
    """Gives the header's functions, without their prefix."""
    return Header.built(request.param, tmp_path_factory.mktemp("header"))
