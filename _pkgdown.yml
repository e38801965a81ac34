template:
  bootstrap: 5

reference:
  - title: Fit
    contents:
      - gp_deriv
      - harmonics
      - starts_with("kernel_")
      - bounds
      - starts_with("prior_")
      - gp_control
  - title: Derivatives and their uncertainty
    contents:
      - starts_with("predict")
      - gp_draws
      - gp_cov
  - title: Questions about a rate
    contents:
      - gp_average
      - gp_periods
      - gp_peak
      - gp_turns
      - gp_contrast
      - gp_summarise
      - gp_events
      - doubling_time
      - percent_change
  - title: Inspect a fit
    contents:
      - gp_hyper
      - print.gp_deriv
      - plot.gp_deriv
      - coef.gp_deriv
      - gp_deriv-methods
      - tidiers
  - title: Data and background
    contents:
      - read_psmsl
      - gpderiv-method

articles:
  - title: Using gpderiv
    navbar: ~
    contents: [gpderiv, sea-level, recipes, messy-data, counts]
  - title: Evidence
    navbar: Evidence
    contents: [uncertainty, speed, method]
