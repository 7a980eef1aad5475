"""The Jupyter Server extension: the emitter's two routes, behind Jupyter's own authentication."""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "workbench.server.routes"}]
