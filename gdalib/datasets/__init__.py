"""The course's tables and messages, and readers for your own files."""

from gdalib.datasets.messages import Messages, fetch_sms, practice_messages, sms_messages
from gdalib.datasets.tables import Dataset, breast_cancer, digits, iris, penguins, spambase, wine

__all__ = [
    "Dataset",
    "Messages",
    "breast_cancer",
    "digits",
    "fetch_sms",
    "iris",
    "penguins",
    "practice_messages",
    "sms_messages",
    "spambase",
    "wine",
]
