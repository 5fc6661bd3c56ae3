"""An HTML page as a browser would read it."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.text, self.links, self.tags, self.paragraphs, self.items, self.rows = "", [], [], [], [], []
        self.feed(source if isinstance(source, str) else source.read_text("utf-8"))

    def handle_data(self, data):
        if data.strip() and self.tags[-1] != "style":
            self.text += data
            lists = {"p": self.paragraphs, "li": self.items, "td": self.rows and self.rows[-1]}
            lists.get(self.tags[-1], []).append(data)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])
