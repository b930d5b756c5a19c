title: Bias, Variance, and What to Try Next
author: The biasvar contributors
copyright: ""
only_build_toc_files: true
exclude_patterns: [".venv*", _build, benchmarks, docs, src, tests]

execute:
  execute_notebooks: cache
  timeout: 600 # seconds for one cell

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

bibtex_bibfiles: [references.bib]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx.ext.githubpages
    - sphinx_exercise
    - bookkit.figures
    - bookkit.maths
  config:
    language: en
    bibtex_reference_style: author_year
    html_math_renderer: mathml
    math_macros:
      E: \mathbb{E}
      Var: \operatorname{Var}
      bias: \operatorname{bias}
