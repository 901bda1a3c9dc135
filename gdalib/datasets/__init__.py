"""The course's tables and messages, and readers for your own files."""

from gdalib.datasets.files import ReadWarning
from gdalib.datasets.message_reader import read_messages
from gdalib.datasets.messages import Messages, fetch_sms, practice_messages, sms_messages
from gdalib.datasets.table_reader import read_table
from gdalib.datasets.tables import Dataset, breast_cancer, digits, iris, penguins, spambase, wine

__all__ = [
    "Dataset",
    "Messages",
    "ReadWarning",
    "breast_cancer",
    "digits",
    "fetch_sms",
    "iris",
    "penguins",
    "practice_messages",
    "read_messages",
    "read_table",
    "sms_messages",
    "spambase",
    "wine",
]
