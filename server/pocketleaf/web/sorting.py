"""The order of folders, which a browser remembers. Previous and next follow it too."""

from starlette.responses import Response

from pocketleaf.catalog.order import Order
from pocketleaf.web import guards
from pocketleaf.web.visit import Visit

_COOKIE = "pocketleaf_sort"


def order_of(visit: Visit) -> Order:
    remembered = [order for order in Order if order == visit.request.cookies.get(_COOKIE)]
    return [*visit.choices("sort", Order), *remembered, Order.TIME][0]


def remember_order(visit: Visit, response: Response) -> None:
    if "sort" in visit.query:
        guards.set_cookie(visit.request, response, _COOKIE, order_of(visit))
