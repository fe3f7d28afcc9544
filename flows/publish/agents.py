"""The agents that there is something to tell about."""

from failtrail.flows.gate.verdicts import gated_agents
from failtrail.warehouse import Reader


def known_agents(db: Reader) -> list[str]:
    return sorted({*db.column("publish/agents"), *gated_agents(db)})
