"""The setting of glibc's allocator that keeps a bridge's memory near to what it uses."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LARGE_BYTES = 4_000_000  # more than the pixels of a photo from the glasses


def give_back_large_blocks() -> None:
    """Have a large block go back to the system as soon as it is freed.

    Left to itself, glibc keeps freed blocks of up to 32 MB for the thread that used them, so each
    thread would stay as large as the largest picture that it has worked on.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BYTES)  # the ratio that glibc keeps by itself
