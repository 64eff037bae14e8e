"""What a material reads of an instance, where that is not what it reads of the object itself."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import bpy
import numpy as np

from ...arrays import Matrices
from ...report import Code
from ...snapshot.formulas import Constant
from ..borrow.changes import Changes
from ..borrow.private import private_job
from ..borrow.settings import show_everything
from ..job import Job
from ..links import repeats_children
from ..objects.instance_attributes import outer_attributes
from .object_inputs import ObjectInput, ObjectValues, attribute_value, object_color, random_number
from .readings import Reading


@dataclass(frozen=True, slots=True)
class Instance:
    """One repetition of an object by a collection instance or a scatter. Objects are originals."""

    name: str
    """The name of the object that is repeated."""
    matrix: Matrices
    """The world matrix, as Blender has it."""
    instancer: bpy.types.Object
    """The outermost of the objects that repeat it. Those in between pass nothing on."""
    scatterer: bpy.types.Object | None = None
    """The object whose scatter it is the first instance of."""


class InstanceReader:
    def __init__(self, job: Job, instancers: Collection[bpy.types.Object]) -> None:
        """Only the instances of `instancers` get their random numbers, as listing is slow."""
        self._job, self._instancers = job, instancers

    def values(self, instance: Instance, reading: Reading) -> ObjectValues:
        """`reading` has the values of the object that is repeated."""
        return {
            wanted: self._stored(instance, wanted, reading) or self._value(instance, wanted) or own
            for wanted, own in reading.object_values.items()
        }

    def _value(self, instance: Instance, wanted: ObjectInput) -> Constant | None:
        instancer = instance.instancer.evaluated_get(self._job.depsgraph)
        if wanted.source == "INSTANCER":
            return attribute_value(wanted, [instancer])
        if wanted.is_color:
            return object_color(wanted, instancer)
        if wanted == ObjectInput("Location"):
            return tuple(instance.matrix[:3, 3].tolist())
        if wanted == ObjectInput("Random") and instance.instancer in self._instancers:
            listed = self._listed.get((instance.name, instance.instancer), ())
            nearest = min(
                listed, key=lambda found: abs(found[0] - instance.matrix).sum(), default=None
            )
            return nearest and random_number(nearest[1])
        return None

    def _stored(self, instance: Instance, wanted: ObjectInput, reading: Reading) -> Constant | None:
        """Reads an attribute that Geometry Nodes stored on the first of an object's instances."""
        owner = instance.scatterer
        if wanted.source != "INSTANCER" or not owner or owner.instance_type != "NONE":
            return None
        options = replace(self._job.options, attributes=wanted.attribute)
        stored = outer_attributes(replace(self._job, options=options), owner).values
        if (values := stored.get(wanted.attribute)) is None or not len(values):
            return None
        if (values != values[0]).any():
            warn_of_alike_instances(self._job, owner, reading)
        return wanted.output_of(values[0, :4].squeeze())

    @cached_property
    def _listed(self) -> Mapping[tuple[str, object], list[tuple[Matrices, int]]]:
        """The matrices and random numbers of each object, by its name and its instancer."""
        found: dict[tuple[str, object], list[tuple[Matrices, int]]] = defaultdict(list)
        with Changes() as changes:
            show_everything(changes)
            parents = filter(repeats_children, self._instancers)
            repeated = [child for parent in parents for child in parent.children_recursive]
            shown = dict.fromkeys([*self._instancers, *repeated])
            depsgraph = private_job(changes, self._job, shown).depsgraph
            for listed in depsgraph.object_instances:
                if listed.is_instance:
                    key = listed.object.name, listed.parent.original
                    found[key].append((np.array(listed.matrix_world), listed.random_id))
        return found


def warn_of_alike_instances(job: Job, owner: bpy.types.Object, reading: Reading) -> None:
    text = (
        f"material {reading.material.name!r} looks different on each of its instances, "
        "but they share one mesh and so look alike. Realize the instances to keep that."
    )
    job.warnings.add(Code.UNSUPPORTED_SHADER, owner.name, text)
