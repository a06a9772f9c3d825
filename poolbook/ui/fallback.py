"""Static output that replaces a widget in a saved notebook, which stores no widget state."""

from IPython.display import display
from ipywidgets import HTML, Box

# A new kernel must also run the cells above the current one.
RUN_ALL_MESSAGE = "Choose Run ▸ Run All Cells."
# Without a kernel, Run All Cells runs only one cell.
RESTART_MESSAGE = "Choose Kernel ▸ Restart Kernel and Run All Cells."
# A notice for widgets that have no script to detect a stopped kernel. The first selector that
# reveals it matches after a restart, and the second after a shutdown.
KERNEL_STOPPED_HTML = (
    "<style>.pb-stopped { display: none } .jupyter-widgets-disconnected .pb-stopped,"
    ".jp-NotebookPanel:has(.jp-Notebook-ExecutionIndicator[data-status=unknown]) .pb-stopped"
    "{ display: block }</style>"
    f'<b class="pb-stopped">The kernel has stopped. {RESTART_MESSAGE}</b>'
)


class FallbackOutput:
    """An HTML output that is visible only if the widget `box` cannot be rendered.

    It also hides the error that JupyterLab displays for a missing widget model.

    Attributes
    ----------
    box : ipywidgets.Box
        The widget that is displayed.
    hide_rule : ipywidgets.HTML
        A child added to `box`. It contains the CSS rule that hides the fallback.
    """

    def __init__(self, box: Box) -> None:
        self.box = box
        self._css_class = f"pb-note-{box.model_id}"
        style = f"<style>.{self._css_class} {{ display: none }}</style>"
        self.hide_rule = HTML(style, layout={"display": "none"})
        box.children += (self.hide_rule,)

    def display_with_fallback(self, html: str, /, **data_by_mime_type: str) -> None:
        """Display `box`, and then a fallback of `html` and `data_by_mime_type`."""
        error_selector = f".jp-OutputArea-child:has(+ * .{self._css_class}):not(:has(.widget-box))"
        fallback_html = (
            f'<div class="{self._css_class}">{html}</div>'
            f"<style>{error_selector} {{ display: none }}</style>"
        )
        fallback_bundle = {"text/html": fallback_html, **data_by_mime_type}
        for bundle in self.box._repr_mimebundle_(), fallback_bundle:
            display(bundle | {"text/plain": ""}, raw=True)  # type: ignore[no-untyped-call]
