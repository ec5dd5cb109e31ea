from .errors import MissingData as MissingData
from .errors import StudyError as StudyError
from .readers.load import load as load
from .study.model import Study as Study

__version__: str
