from hlstudy.readers.context import Context
from hlstudy.readers.files import File


def read(files: list[File], context: Context) -> list[File]:
    return files
