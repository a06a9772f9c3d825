"""The matplotlib figure class. It uses no pyplot state, so it is safe in widget callbacks."""

import base64
import io

from matplotlib.figure import Figure

PLAYER_COLORS = "#0072b2", "#e69f00"  # the colors of players 0 and 1 in plots


class Plot(Figure):
    """A matplotlib `Figure` that a notebook displays as a PNG, with or without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()

    def to_html(self, description: str) -> str:
        """Return an `<img>` element that embeds the figure, with `description` as its alt text."""
        encoded_png = base64.b64encode(self._repr_png_()).decode()
        return f'<img alt="{description}" src="data:image/png;base64,{encoded_png}">'
