"""What agents did with entries: said them, were given them, tried them, replaced them."""

from pocketleaf.state.grant import Grant
from pocketleaf.state.recall.handovers import Handovers
from pocketleaf.state.recall.outcomes import Outcomes
from pocketleaf.state.recall.sayings import Sayings
from pocketleaf.state.recall.supersessions import Supersessions


class RecallState:
    def __init__(self, grant: Grant) -> None:
        self.handovers = Handovers(grant)
        self.outcomes = Outcomes(grant)
        self.sayings = Sayings(grant)
        self.supersessions = Supersessions(grant)
