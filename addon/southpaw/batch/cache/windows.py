"""The two things that Python's own file functions cannot do on Windows."""

import ctypes
import os
import sys
from ctypes import wintypes

assert sys.platform == "win32"

import msvcrt  # noqa: E402

_GENERIC_READ, _READ_ATTRIBUTES = 0x80000000, 0x80
_SHARE_READ_WRITE_DELETE, _OPEN_EXISTING = 7, 3
_FILE_BASIC_INFO = 0
_TICKS_BEFORE_1970 = 116_444_736_000_000_000
"""Windows counts ticks of 100 ns from the year 1601."""

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE


def open_shared(path: str | os.PathLike[str], flags: int) -> int:
    """Opens a file for reading, and lets Blender rename it meanwhile, as every save does."""
    return msvcrt.open_osfhandle(_handle(path, _GENERIC_READ), flags)


def change_time(path: str | os.PathLike[str]) -> int:
    """Returns what `st_ctime_ns` is elsewhere, or 0. On Windows, that is the time of creation."""
    try:
        handle = wintypes.HANDLE(_handle(path, _READ_ATTRIBUTES))
    except OSError:
        return 0
    # FILE_BASIC_INFO has the times of creation, access, writing and change, then the attributes.
    fields = (ctypes.c_int64 * 5)()
    _kernel.GetFileInformationByHandleEx(handle, _FILE_BASIC_INFO, fields, ctypes.sizeof(fields))
    _kernel.CloseHandle(handle)
    return max(fields[3] - _TICKS_BEFORE_1970, 0) * 100


def _handle(path: str | os.PathLike[str], access: int) -> int:
    handle: int = _kernel.CreateFileW(
        os.fspath(path),
        wintypes.DWORD(access),
        _SHARE_READ_WRITE_DELETE,
        None,
        _OPEN_EXISTING,
        0,
        None,
    )
    if handle == wintypes.HANDLE(-1).value:
        raise ctypes.WinError(ctypes.get_last_error())
    return handle
