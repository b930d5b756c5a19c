format: jb-book
root: book/index
parts:
  - caption: First part
    numbered: 2
    chapters:
      - file: book/lines
      - file: book/deep/pictures
      - file: book/blocks
      - file: book/saved
  - caption: Reference
    numbered: 2
    style: alphaupper
    chapters:
      - file: book/glossary
  - chapters:
      - file: book/bibliography
      - file: book/api
