"""Recording a run, and reading the record by names rather than by positions."""

import looppm
from looppm.teach.recording.record import Record
from looppm.teach.recording.recorder import Recorder


def record(pipeline, module, **options):
    """The record of a run, which must also survive being saved and opened."""
    recorder = Recorder()
    looppm.run(pipeline, module, listeners=[recorder], **options)
    made = recorder.record()
    assert Record.from_json(made.to_json().decode()) == made
    return made


def notes(record, *kinds):
    """Each note of these kinds, with the label of its unit."""
    found = (note for step in record.steps for note in step.notes if note.kind in kinds)
    return [(record.units[note.unit].label, note) for note in found]


def claiming(decorator, name, claim):
    """A pass that does nothing but make this claim."""
    return decorator(name)(lambda *_: claim.copy())
