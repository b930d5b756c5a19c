title: Bias, Variance, and What to Try Next
author: The biasvar contributors
copyright: ""
only_build_toc_files: true
exclude_patterns: [".venv*", _build, benchmarks, docs, src, tests]

execute:
  execute_notebooks: cache
  timeout: 600 # seconds for one cell

# A first build starts these first, in this order. Later builds go by the times measured.
slow_chapters: [your-own-data, augmentation, early-stopping, dropout, network-size]

# Built along with a chapter that is built alone.
with_every_chapter: [bibliography]

parse:
  myst_enable_extensions:
    [amsmath, colon_fence, deflist, dollarmath, html_admonition, html_image, linkify, substitution, tasklist]

latex:
  use_jupyterbook_latex: false

pdf:
  subtitle: Every rule of thumb, put to the test
  site_only: [api]
  one_page: [cheat-sheet]
  at_back: [bibliography] # after the solutions

bibtex_bibfiles: [references.bib]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.githubpages
    - sphinx_exercise
    - bookkit.api
    - bookkit.figures
    - bookkit.maths
    - bookkit.pages
  config:
    language: en
    html_theme: bookkit
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_permalinks_icon: "#"
    html_secnumber_suffix: " "
    numfig_format: {figure: Figure %s, table: Table %s, code-block: Listing %s, section: Section %s}
    nb_merge_streams: true
    suppress_warnings: [myst.domains, design.card_legacy] # a card's ^^^ and +++ still work
    default_role: literal
    # In prose these link to the API page only with `bv.` before them.
    api_ambiguous_names: [error, predictions]
    autodoc_typehints: none
    autodoc_inherit_docstrings: false
    autodoc_member_order: bysource
    add_module_names: false
    toc_object_entries: false
    napoleon_use_ivar: true
    bibtex_default_style: plain
    bibtex_reference_style: author_year
    html_math_renderer: mathml
    math_macros:
      E: \mathbb{E}
      Var: \operatorname{Var}
      bias: \operatorname{bias}
