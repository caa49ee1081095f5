"""A mention's logits, from as little of the clusterer's work as will do: pairs come in blocks, and are shortlisted."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from operator import add

from corefcli.config import ModelConfig
from corefcli.meic.engine import Engine, Vectors
from corefcli.meic.memory.block import PairBlock, block_length
from corefcli.meic.memory.cache import RECALLED_CANDIDATES, EntityCache
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.pairs import PairBuilder
from corefcli.meic.memory.slots import Slots

_MARGIN = 2.0  # the logits by which a shortlisted choice must trail the best to be ruled out


class Scorer:
    """For the mentions of one stretch, which are weighed in their order."""

    def __init__(
        self, engine: Engine, config: ModelConfig, cache: EntityCache, slots: Slots, members: Sequence[Member]
    ) -> None:
        self._engine, self._config, self._cache, self._slots = engine, config, cache, slots
        self._waiting = deque(members)
        self._block: PairBlock | None = None

    def weigh(
        self, queries: Vectors, candidates: list[CachedEntity], evidence_for: Callable[[CachedEntity], float]
    ) -> tuple[list[CachedEntity], list[float]]:
        """For the next mention, given its (1, width) queries. `evidence_for` adds to an entity's logit."""
        member = self._waiting.popleft()
        if not candidates:
            return [], []
        block = self._block_for(member, candidates)
        if size := self._config.shortlist:
            candidates, rough = block.shortlist(member.slot, candidates, self._slots.owners, size)
        evidence = list(map(evidence_for, candidates))
        if size:
            rough = list(map(add, rough, evidence))
            least = max(0.0, *rough) - _MARGIN
            close = [index for index, logit in enumerate(rough) if logit > least]
            if len(close) + (least < 0) == 1:  # a new entity has the logit 0
                return candidates, rough
            candidates, evidence = [candidates[index] for index in close], [evidence[index] for index in close]
        builder = PairBuilder(self._config)
        builder.add(member.slot, candidates)
        logits = self._engine.link(queries, self._slots.vectors, builder.build(block)).tolist()
        return candidates, list(map(add, logits, evidence))

    def _block_for(self, member: Member, candidates: Sequence[CachedEntity]) -> PairBlock:
        """A block foresees which entities will be recalled. Where it was wrong, a new one is made."""
        last = [entity.members[0].slot for entity in candidates[-RECALLED_CANDIDATES:]]
        if self._block is None or not self._block.has(member.slot, last):
            members = [each.slot for entity in self._cache.entities for each in entity.members]
            coming = [member, *islice(self._waiting, block_length(len(members)) - 1)]
            recalled = dict.fromkeys(entity for each in coming for entity in self._cache.recallable(each))
            members += [each.slot for entity in recalled for each in entity.members]
            slots = [each.slot for each in coming]
            self._block = PairBlock(self._slots.traits, slots, members + slots)
            if self._config.shortlist:
                self._block.rank(self._slots.sketches, self._engine.feature_scores())
        return self._block
