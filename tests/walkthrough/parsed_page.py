"""A parser for the HTML of a walkthrough."""

from html.parser import HTMLParser
from urllib.parse import unquote


class ParsedPage(HTMLParser):
    """The tag names of a page, and its text and images by whether they are in a `<details>`."""

    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.texts = {"visible": [], "folded": []}
        self.images = {"visible": [], "folded": []}
        self.region = "visible"
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "details":
            assert attributes == []
            self.region = "folded"
        elif tag == "img":
            self.images[self.region].append(unquote(dict(attributes)["src"].partition(",")[2]))

    def handle_endtag(self, tag):
        if tag == "details":
            self.region = "visible"

    def handle_data(self, data):
        if self.cdata_elem != "style":
            self.texts[self.region].append(data)
