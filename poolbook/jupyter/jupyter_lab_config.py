"""JupyterLab reads this file, and labconfig/, when this directory is on JUPYTER_CONFIG_PATH.

A new workspace opens the file browser, which fills a phone's screen, and no setting disables that.
This file creates a default workspace with the file browser collapsed, in a directory separate from
the user's own workspaces.
"""

import json
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir
from jupyterlab_server.workspaces_handler import WorkspacesManager

workspace_directory = str(Path(jupyter_data_dir(), "poolbook", "workspaces"))
workspace_manager = WorkspacesManager(workspace_directory)
if not workspace_manager.load("default")["data"]:
    layout = {"layout-restorer:data": {"left": {"collapsed": True, "visible": True}}}
    workspace_manager.save("default", json.dumps({"data": layout, "metadata": {"id": "default"}}))

get_config().LabApp.workspaces_dir = workspace_directory  # type: ignore[name-defined]  # noqa: F821
