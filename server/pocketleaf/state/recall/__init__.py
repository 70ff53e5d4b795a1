"""What agents did with entries: said them, were given them, tried them, replaced them."""

from pocketleaf.database import Database
from pocketleaf.state.recall.handovers import Handovers
from pocketleaf.state.recall.outcomes import Outcomes
from pocketleaf.state.recall.sayings import Sayings
from pocketleaf.state.recall.supersessions import Supersessions


class RecallState:
    def __init__(self, database: Database) -> None:
        self.handovers = Handovers(database)
        self.outcomes = Outcomes(database)
        self.sayings = Sayings(database)
        self.supersessions = Supersessions(database)
