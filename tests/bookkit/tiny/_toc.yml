format: jb-book
root: book/index
parts:
  - caption: First part
    numbered: 2
    chapters:
      - file: book/lines
      - file: book/deep/pictures
  - caption: Reference
    chapters:
      - file: book/bibliography
