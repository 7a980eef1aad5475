"""`POST /workbench/api/refutations/run` and `GET /workbench/api/refutations/status`."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import orjson
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from pydantic import ValidationError
from tornado import web

from workbench.display import Result
from workbench.errors import InputError, WorkbenchError
from workbench.store.records import Model
from workbench.store.study import Study, study_holding

#: Jupyter's own query arguments.
_JUPYTER_ARGUMENTS = {"token", "_xsrf", "no_track_activity"}


class StatusOptions(Model):
    #: A folder under the server's root. Default: the study that holds the root.
    study: str = ""


class RunOptions(StatusOptions):
    dry_run: bool = False
    threshold: int | None = None


Options = TypeVar("Options", bound=StatusOptions)


class RefutationsHandler(APIHandler):
    auth_resource = "workbench"

    def options_as(self, kind: type[Options]) -> Options:
        """From the query and a JSON body. An unknown one is refused: a misspelt `dry_run` must not start a pass."""
        names = self.request.query_arguments.keys() - _JUPYTER_ARGUMENTS
        body = self.get_json_body() if self.request.body.strip() else {}
        if not isinstance(body, dict):
            raise web.HTTPError(400, "The body must be a JSON object.")
        try:
            return kind.model_validate({name: self.get_query_argument(name) for name in names} | body)
        except ValidationError as error:
            first = error.errors()[0]
            raise web.HTTPError(
                400, f"{first['loc'][0]}: {first['msg']}. Known: {', '.join(kind.model_fields)}."
            ) from None

    def study(self, folder: str) -> Study:
        root = Path(self.settings["server_root_dir"]).expanduser().resolve()
        inside = "\0" not in folder and (path := (root / folder).resolve()).is_relative_to(root) and path.is_dir()
        if not inside or (found := study_holding(path)) is None:
            raise web.HTTPError(404, "There is no study there. Give `study`: a folder under the server's root.")
        return found

    async def reply(self, work: Callable[[], Result]) -> None:
        """Works in a thread, since a pass may wait for another's lock and the server must go on serving."""
        try:
            result = await asyncio.to_thread(work)
        except WorkbenchError as error:
            raise web.HTTPError(400 if isinstance(error, InputError) else 409, str(error)) from None
        await self.finish(orjson.dumps(result.to_json()))


class RunHandler(RefutationsHandler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        from workbench.debates.emitter import run_once

        options = self.options_as(RunOptions)
        study = self.study(options.study)
        await self.reply(lambda: run_once(options.dry_run, threshold=options.threshold, study=study))


class StatusHandler(RefutationsHandler):
    @web.authenticated
    @authorized
    async def get(self) -> None:
        from workbench.debates.overview import debate_status

        study = self.study(self.options_as(StatusOptions).study)
        await self.reply(lambda: debate_status(study))


def _load_jupyter_server_extension(server: ServerApp) -> None:
    base = url_path_join(server.web_app.settings["base_url"], "workbench/api/refutations")
    routes = [(f"{base}/run", RunHandler), (f"{base}/status", StatusHandler)]
    server.web_app.add_handlers(".*$", routes)  # type: ignore[no-untyped-call]
