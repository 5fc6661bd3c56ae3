"""HTML pages and notebook displays.

`clusters.report(X, result or sweep, ...)` returns the page of a solve or a sweep as a string.
`page.Page` is the machinery, which the studies and the notebook displays use too.
"""
