"""Pages and the JSON API. A handler takes a `Visit`, calls the library, and renders; `routes` lists them."""
