"""Builds a model of patients from the content of its file."""

from typing import Any

from pfdp.models.building import build_part, build_shared
from pfdp.models.patient.clinical import Column
from pfdp.models.patient.ensemble import Stack
from pfdp.models.patient.frames import FrameChooser
from pfdp.models.patient.model import PatientModel
from pfdp.records import from_record


def patient_model(content: dict[str, Any]) -> PatientModel:
    build_part(content, "columns", lambda columns: [from_record(Column, column, "a column") for column in columns])
    content["clinical_columns"] = content.pop("columns")
    build_part(content, "chooser", FrameChooser.from_json, may_be_null=True)
    build_part(content, "folds", lambda folds: [Stack.from_json(fold) for fold in folds])
    build_shared(content)
    return from_record(PatientModel, content, "the model")
