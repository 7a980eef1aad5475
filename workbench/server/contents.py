"""Jupyter's files, with sealed folders and the store read-only.

Otherwise JupyterLab writes a checkpoint beside each file that is opened, and saves an open notebook by itself.
"""

from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado import web

from workbench.store.seals import is_sealed_or_stored


class SealedContents(AsyncLargeFileManager):
    def is_writable(self, path: str) -> bool:
        """JupyterLab neither saves a file that is not writable nor asks for a checkpoint of it."""
        return not self._is_sealed(path) and bool(super().is_writable(path))  # type: ignore[no-untyped-call]

    async def save(self, model: Any, path: str = "") -> Any:
        self._refuse_sealed(path)
        return await super().save(model, path)  # type: ignore[no-untyped-call]

    async def create_checkpoint(self, path: str) -> Any:
        self._refuse_sealed(path)
        return await super().create_checkpoint(path)  # type: ignore[no-untyped-call]

    async def list_checkpoints(self, path: str) -> Any:
        """Jupyter makes the folder of checkpoints even to list them."""
        return [] if self._is_sealed(path) else await super().list_checkpoints(path)  # type: ignore[no-untyped-call]

    def _is_sealed(self, path: str) -> bool:
        return is_sealed_or_stored(Path(self.root_dir, path.strip("/")))

    def _refuse_sealed(self, path: str) -> None:
        if self._is_sealed(path):
            raise web.HTTPError(
                403, "This lies in the store or in a sealed folder, which never change. Save elsewhere."
            )
