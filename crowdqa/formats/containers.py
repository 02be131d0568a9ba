"""Check that a sound or video file is as long as its container says, without decoding it."""

import re

# Recorders that stream write one of these sizes, because they don't know the length yet.
_UNKNOWN_WAV_SIZES = (0, 0x7FFFF000, 0x7FFFFFFF, 0xFFFFFFFF)
_FRAME_START = re.compile(rb"\xff[\xe2-\xff]")
_LENGTH_HEADER = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f]....(....)", re.DOTALL)
_FIRST_FRAME_BYTES = 64  # This is enough to hold the length header.
_WEBM_SEGMENT, _WEBM_CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"


def is_whole_wav(data: bytes) -> bool:
    """Return whether a WAV file is complete.

    The file is a series of chunks, each with its name and size. The samples are in "data".
    """
    at = 12
    while at + 8 < len(data):
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        if data[at : at + 4] == b"data":
            return size in _UNKNOWN_WAV_SIZES or at + 8 + size <= len(data)
        at += 8 + size + size % 2
    return False


def is_whole_mp4(data: bytes) -> bool:
    """Return whether an MP4 file is complete.

    The file is a series of boxes, each with its size and name. It needs both "mdat", which holds
    the media, and "moov", which is their index.
    """
    at, names = 0, set()
    while at + 8 <= len(data):
        size, name = int.from_bytes(data[at : at + 4]), data[at + 4 : at + 8]
        if not name.isalnum():
            break  # Some phones append data of their own.
        if size == 1:  # The size is too large for four bytes, so it follows the name.
            size = int.from_bytes(data[at + 8 : at + 16])
        names.add(name)
        at = at + max(size, 8) if size else len(data)
    return at <= len(data) and {b"moov", b"mdat"} <= names


def is_whole_webm(data: bytes) -> bool:
    """Return whether a WebM file is complete.

    One segment holds everything, and the frames are in clusters inside it.
    """
    at = data.find(_WEBM_SEGMENT) + 4
    if at < 4 or data.find(_WEBM_CLUSTER, at) < 0:
        return False
    # The first set bit of the size says how many bytes it takes. All ones means unknown.
    width = 9 - data[at].bit_length()
    unknown = (1 << 7 * width) - 1
    size = int.from_bytes(data[at : at + width]) & unknown
    return size == unknown or at + width + size <= len(data)


def is_whole_ogg(data: bytes) -> bool:
    """Return whether an Ogg file is complete.

    The file is a series of pages. Each has a header of 27 bytes and a table of its parts' sizes.
    """
    at = pages = 0
    while data.startswith(b"OggS", at):
        table = at + 27
        parts = int.from_bytes(data[table - 1 : table])
        at, pages = table + parts + sum(data[table : table + parts]), pages + 1
    return pages > 2 and at <= len(data)  # The first two pages only describe the sound.


def is_whole_flac(data: bytes) -> bool:
    """Return whether a FLAC file has all of its metadata and the start of a frame.

    The last block of metadata has its top bit set. The frames that follow don't state their length,
    so they can't be checked.
    """
    at, last = 4, False
    while not last and at < len(data):
        last = data[at] >= 0x80
        at += 4 + int.from_bytes(data[at + 1 : at + 4])
    return bool(_FRAME_START.match(data, at))


def is_whole_mpeg(data: bytes) -> bool:
    """Return whether an MP3 or AAC file is complete, as far as its first frame tells.

    The frames follow any ID3 tag. Most MP3 files state their length in the first frame.
    """
    at = 0
    if data.startswith(b"ID3"):
        at = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(data[6:10])))
    frame = _FRAME_START.search(data, at)
    if not frame or frame.start() + _FIRST_FRAME_BYTES > len(data):
        return False
    stated = _LENGTH_HEADER.search(data, frame.start(), frame.start() + _FIRST_FRAME_BYTES)
    # Encoders differ on whether the ID3 tag counts, so compare with the length of the whole file.
    return not stated or int.from_bytes(stated[1]) <= len(data)
