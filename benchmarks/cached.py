"""The default model's own decisions on a document, kept on disk so that the passes can be tried again and again."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from corefcli.config import Device, LinkOptions
from corefcli.formats.format import ReadOptions
from corefcli.pipeline.loading import find_setups
from corefcli.pipeline.planning import Planner
from corefcli.pipeline.spooling import SpooledDocument
from corefcli.pipeline.stages import Task, begin
from corefcli.result import from_row, to_row


@cache
def planner(dataset: str | None = None) -> Planner:
    return Planner(find_setups(None, None, LinkOptions(), Device.AUTO, None), dataset=dataset)


def task_for(document: SpooledDocument, folder: Path, dataset: str | None = None) -> Task:
    plan = planner(dataset).plan(document)
    words = [word for sentence in document.sentences() for word in sentence.words]
    key = hashlib.sha256(ascii((plan.provenance["sha256"], plan.conventions.name, words)).encode()).hexdigest()
    if not (path := folder / f"{key[:20]}.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(list(map(to_row, begin(document, plan).decisions))))
    return Task(document, plan, map(from_row, json.loads(path.read_text())))


def tasks_in(path: Path, folder: Path, dataset: str | None = None) -> Iterator[Task]:
    documents = planner(dataset).read(path, ReadOptions())
    return (task_for(each, folder, dataset) for each in documents if isinstance(each, SpooledDocument))
