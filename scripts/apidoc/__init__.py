"""Generates docs/api/ from the public headers' comments and the Python package's docstrings.

Run it as scripts/reference. pages.toml says which header goes on which page.

A header is documented with `///` comments, or `/** */` in C. Plain `//` comments are not shown.

- A comment covers the declarations of one kind below it, up to the next blank line or comment. A
  field or an enumerator may have a `///<` comment after it instead.
- A comment that starts with `# Title` opens a section. Leave a blank line after it.
- A comment without a title at the top of the file is the introduction of the header's page.
- Comments are Markdown, and links start at the top of the repository: `[text](docs/files.md)`.
  A first line such as `y = max(x, floor)`, with no full stop, is shown as a formula.

Every public declaration needs a comment, except constructors, operators, overrides, enumerators,
and fields that their struct's comment names in backquotes.
"""
