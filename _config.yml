title: Bias, Variance, and What to Try Next
author: The biasvar contributors
copyright: ""
only_build_toc_files: true
exclude_patterns: [".venv*", _build, benchmarks, docs, src, tests]

execute:
  execute_notebooks: cache
  timeout: 600 # seconds for one cell

# These start first.
slow_chapters: [augmentation, dropout, early-stopping, network-size, your-own-data]

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

pdf:
  subtitle: Every rule of thumb, put to the test
  site_only: [api]
  one_page: [cheat-sheet]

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
    default_role: literal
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
