"""JupyterLab as a test uses it. Each step waits for its outcome, never for a time."""

import json
import re

import nbformat
from playwright.sync_api import expect

#: Seconds that any one step may take on a slow and busy machine.
PATIENCE = 240
NOTEBOOK = "window.jupyterapp.shell.currentWidget"


class Lab:
    def __init__(self, page, address, root):
        self.page = page
        #: The folder that the server shows.
        self.root = root
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        page.wait_for_function("window.jupyterapp")
        self.perform("await app.restored")
        page.wait_for_function(f"{NOTEBOOK}?.context")
        #: The path of the notebook that `workbench lab` opened.
        self.first_notebook = page.evaluate(f"{NOTEBOOK}.context.path")
        page.evaluate("window.jupyterapp.shell.collapseLeft()")

    @property
    def outputs(self):
        """The output areas of the open notebook: look for widgets and results in here."""
        notebook = self.page.evaluate(f"{NOTEBOOK}.id")
        return self.page.locator(f'[id="{notebook}"] .jp-OutputArea-child:not(:has(.wb-static))')

    def perform(self, statements):
        """Awaits JavaScript in the page. Playwright itself would wait for ever."""
        self.page.evaluate(
            f"""Promise.race([
                (async app => {{ {statements} }})(window.jupyterapp),
                new Promise((_, fail) => setTimeout(fail, {PATIENCE * 1000}, new Error("No answer from JupyterLab"))),
            ])"""
        )

    def command(self, name, **arguments):
        self.perform(f"await app.commands.execute({json.dumps(name)}, {json.dumps(arguments)})")

    def run(self, path, **parameters):
        """Opens a notebook under `root`, with these parameters, and runs it all. Fails if a cell shows an error."""
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            if "parameters" in cell.metadata.get("tags", ()):
                cell.source += "".join(f"\n{name} = {value!r}" for name, value in parameters.items())
        nbformat.write(notebook, path)
        self.command("docmanager:open", path=path.relative_to(self.root).as_posix())
        self.run_all()

    def run_code(self, folder, *cells):
        """Runs these cells as a new notebook in a folder under `root`."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
        nbformat.write(notebook, folder / "cells.ipynb")
        self.run(folder / "cells.ipynb")

    def run_all(self):
        self.wait_until_idle()
        self.command("notebook:run-all-cells")
        errors = self.outputs.locator("[data-mime-type='application/vnd.jupyter.error']").all_inner_texts()
        assert not errors, errors
        # Progress is reported on standard error too.
        said = "".join(self.outputs.locator("[data-mime-type='application/vnd.jupyter.stderr']").all_inner_texts())
        assert not re.search("Traceback|Error|Warning", said), said
        expect(self.outputs.get_by_text("Loading widget...")).to_have_count(0)

    def wait_until_idle(self):
        kernel = f"{NOTEBOOK}?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'")
        self.perform(f"await {kernel}.requestKernelInfo()")

    def settle(self):
        """Waits until every widget shows the outcome of the clicks and keys so far."""
        expect(self.outputs.locator(".wb[aria-busy]:visible")).to_have_count(0)

    def press(self, name):
        """Clicks a button, as a person does who has seen the outcome of the last step."""
        self.settle()
        self.outputs.get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def keys(self, *keys):
        """Presses each key after the outcome of the one before."""
        for key in keys:
            self.settle()
            self.page.keyboard.press(key)
        self.settle()

    def tab_to(self, control, key="Tab"):
        """Reaches a control by the keyboard alone, without leaving the widgets."""
        for _ in range(60):
            self.settle()
            if control.evaluate("one => one === document.activeElement"):
                return
            self.page.keyboard.press(key)
            assert self.page.evaluate("document.activeElement.closest('.wb') !== null")
        raise AssertionError(f"The keyboard does not reach {control}.")

    def cell_types(self):
        return self.page.evaluate(f"[...{NOTEBOOK}.model.cells].map(cell => cell.type)")

    def restart_kernel(self):
        """Restarts, and clears the outputs, so that what a test finds next comes from the new kernel."""
        self.command("notebook:clear-all-cell-outputs")
        self.perform(f"await {NOTEBOOK}.sessionContext.restartKernel()")
        self.wait_until_idle()

    def save(self, path):
        """Saves the open notebook, with its widgets' state, and gives the file as it then is."""
        toggle = "@jupyter-widgets/jupyterlab-manager:saveWidgetState"
        self.command(toggle)
        self.perform(f"await {NOTEBOOK}.context.save()")
        self.command(toggle)
        return nbformat.read(path, as_version=4)

    def set_theme(self, theme):
        """`theme` is "light" or "dark"."""
        name = f"JupyterLab {theme.title()}"
        self.command("apputils:change-theme", theme=name)
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", name)
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def screenshots(self, element, folder, name):
        """Writes NAME-dark.png and NAME-light.png of one element."""
        for theme in ("dark", "light"):
            self.set_theme(theme)
            element.screenshot(path=folder / f"{name}-{theme}.png", animations="disabled")

    def close_all(self):
        """Closes every tab without saving, and stops every kernel."""
        self.perform(
            """
                for (const tab of [...app.shell.widgets('main')].filter(tab => tab.context)) {
                    await tab.sessionContext?.ready;
                    tab.context.dispose();
                    tab.dispose();
                }
                await app.serviceManager.sessions.shutdownAll();
            """
        )
