# Textbook kernels of unit variance, sharing no code with the package. Each is a
# function(x, z, a, b): the matrix of covariances between derivative `a` at x
# and derivative `b` at z. x and z have a column for each input, and a and b an
# element for each.

#' A kernel of the scaled distance u, given as a function of s = u^2 / 2
#'
#' By Faa di Bruno, derivative m in one coordinate u of a function of s is the
#' sum over j of m! / (j! (m - 2j)! 2^j) u^(m - 2j) times derivative m - j in s.
#' @param profile Function(u, k): derivative k with respect to s.
#' @param lengthscale Numeric vector, one for each input.
#' @noRd
dense_radial <- function(profile, lengthscale) {
  function(x, z, a, b) {
    lags <- lapply(seq_along(lengthscale), function(i) {
      outer(x[, i], z[, i], "-") / lengthscale[i]
    })
    distance <- sqrt(Reduce(`+`, lapply(lags, `^`, 2)))
    m <- a + b
    pairs <- as.matrix(expand.grid(lapply(m %/% 2, seq, from = 0)))
    terms <- lapply(asplit(pairs, 1), function(j) {
      count <- factorial(m) / (factorial(j) * factorial(m - 2 * j) * 2^j)
      powers <- Reduce(`*`, Map(`^`, lags, m - 2 * j))
      ifelse(powers == 0, 0, powers * profile(distance, sum(m - j))) *
        prod(count)
    })
    Reduce(`+`, terms) * (-1)^sum(b) / prod(lengthscale^m)
  }
}

#' @param lengthscale Numeric vector, one for each input.
#' @noRd
dense_se <- function(lengthscale) {
  dense_radial(function(u, k) (-1)^k * exp(-u^2 / 2), lengthscale)
}

#' The derivative of u^nu K_nu(u) in s is -u^(nu - 1) K_(nu - 1)(u)
#' @param nu Numeric(1).
#' @param lengthscale Numeric vector, one for each input.
#' @noRd
dense_matern <- function(nu, lengthscale) {
  profile <- function(u, k) {
    rest <- nu - k
    at_zero <- if (rest > 0) 2^(rest - 1) * gamma(rest) else Inf
    (-1)^k * 2^(1 - nu) / gamma(nu) *
      ifelse(u == 0, at_zero, u^rest * besselK(u, abs(rest)))
  }
  dense_radial(profile, lengthscale / sqrt(2 * nu))
}

#' The Sobolev kernel at pairs of scaled points, in any arithmetic
#'
#' The Brownian part is the integral over (0, near) of
#' (near - t)^p (far - t)^q / (p! q!), expanded in powers of far - near.
#' @param u,v Vectors of equal length, double or mpfr.
#' @param a,b,order Numeric(1): the two derivatives, and the kernel's order.
#' @noRd
sobolev_pairs <- function(u, v, a, b, order) {
  total <- 0 * u
  for (j in max(a, b):(order - 1)) {
    total <- total +
      u^(j - a) * v^(j - b) / factorial(j - a) / factorial(j - b)
  }
  brownian <- function(near, far, p, q) {
    Reduce(`+`, lapply(0:q, function(j) {
      (far - near)^(q - j) * near^(p + j + 1) / (p + j + 1) /
        factorial(p) / factorial(j) / factorial(q - j)
    }))
  }
  p <- order - 1 - a
  q <- order - 1 - b
  total + (u * v > 0) * sign(u)^(a + b) * (
    (abs(u) <= abs(v)) * brownian(abs(u), abs(v), p, q) +
      (abs(u) > abs(v)) * brownian(abs(v), abs(u), q, p)
  )
}

#' @param order,origin,lengthscale Numeric(1).
#' @noRd
dense_sobolev <- function(order, origin, lengthscale) {
  function(x, z, a, b) {
    outer(
      (x[, 1] - origin) / lengthscale, (z[, 1] - origin) / lengthscale,
      sobolev_pairs, a, b, order
    ) / lengthscale^(a + b)
  }
}

#' Derivatives of monomials: a row for each point, a column for each monomial
#' @param x Numeric matrix, points by inputs.
#' @param powers Numeric matrix, monomials by inputs.
#' @param a Numeric vector, the order for each input.
#' @noRd
dense_monomials <- function(x, powers, a) {
  Reduce(`*`, lapply(seq_along(a), function(i) {
    outer(x[, i], powers[, i], function(x, p) {
      choose(p, a[i]) * factorial(a[i]) * x^pmax(p - a[i], 0)
    })
  }))
}

#' The powers of every monomial up to a degree, a row each
#' @param degree,inputs Numeric(1). A degree of -1 gives none.
#' @noRd
dense_powers <- function(degree, inputs) {
  powers <- as.matrix(expand.grid(rep(list(0:abs(degree)), inputs)))
  powers[rowSums(powers) <= degree, , drop = FALSE]
}

#' (x'z + offset)^degree, by the multinomial theorem
#' @param degree,offset Numeric(1).
#' @noRd
dense_poly <- function(degree, offset) {
  function(x, z, a, b) {
    powers <- dense_powers(degree, ncol(x))
    rest <- degree - rowSums(powers)
    weights <- factorial(degree) * offset^rest / factorial(rest) /
      apply(factorial(powers), 1, prod)
    dense_monomials(x, powers, a) %*%
      (weights * t(dense_monomials(z, powers, b)))
  }
}

#' @param knots Numeric(1), how many interior knots.
#' @param boundary Numeric(2). Points must lie within it.
#' @noRd
dense_bspline <- function(knots, boundary) {
  breaks <- seq(boundary[1], boundary[2], length.out = knots + 2)
  breaks <- sort(c(breaks, rep(boundary, 3)))
  basis <- function(x, a) splines::splineDesign(breaks, x[, 1], derivs = a)
  function(x, z, a, b) tcrossprod(basis(x, a), basis(z, b))
}

#' The integral of a power-exponential process from the middle of `limits`,
#' plus a constant whose sd is their distance apart
#' @param power,lengthscale Numeric(1).
#' @param limits Numeric(2), the range of the data.
#' @noRd
dense_integrated <- function(power, lengthscale, limits) {
  moment <- function(r, k) {
    lengthscale^k / power * gamma(k / power) *
      pgamma((abs(r) / lengthscale)^power, k / power)
  }
  once <- function(r) sign(r) * moment(r, 1)
  twice <- function(r) r * once(r) - moment(r, 2)
  function(x, z, a, b) {
    outer(x[, 1] - mean(limits), z[, 1] - mean(limits), function(u, v) {
      switch(1 + a + 2 * b,
        twice(u) + twice(v) - twice(u - v) + diff(limits)^2,
        once(u) - once(u - v),
        once(v) - once(v - u),
        exp(-(abs(u - v) / lengthscale)^power)
      )
    })
  }
}

#' A kernel that is independent on either side of each break
#' @param kernel Function, a kernel of one input.
#' @param breaks Increasing numeric vector.
#' @noRd
dense_broken <- function(kernel, breaks) {
  function(x, z, a, b) {
    kernel(x, z, a, b) *
      outer(findInterval(x, breaks), findInterval(z, breaks), "==")
  }
}

#' A cubic spline that is constant beyond its knots, as a function(x, order)
#' @param knots,coefficients Numeric vectors.
#' @noRd
dense_spline <- function(knots, coefficients) {
  clamped <- sort(c(knots, rep(range(knots), 3)))
  function(x, order = 0) {
    inside <- pmin(pmax(x, min(knots)), max(knots))
    basis <- splines::splineDesign(clamped, inside, derivs = order)
    c(basis %*% coefficients) * (order == 0 | x == inside)
  }
}

#' The kernel of g(w(x)), up to second derivatives
#' @param kernel Function, the stationary kernel of g.
#' @param knots,speeds Numeric vectors, which make the spline w'.
#' @noRd
dense_warped <- function(kernel, knots, speeds) {
  force(kernel)
  speed <- dense_spline(knots, speeds)
  # Simpson's rule is exact between knots.
  clock <- function(x) {
    ends <- sort(unique(c(knots, x)))
    left <- ends[-length(ends)]
    right <- ends[-1]
    parts <- (right - left) / 6 *
      (speed(left) + 4 * speed((left + right) / 2) + speed(right))
    times <- cumsum(c(0, parts))
    cbind(times[match(x, ends)] - times[match(knots[1], ends)])
  }
  # The weights of g, g' and g''.
  chain <- function(x, order) {
    switch(order + 1,
      cbind(1 + 0 * x), cbind(0, speed(x)), cbind(0, speed(x, 1), speed(x)^2)
    )
  }
  function(x, z, a, b) {
    total <- 0
    for (i in 0:a) for (j in 0:b) {
      total <- total + kernel(clock(x), clock(z), i, j) *
        outer(chain(c(x), a)[, i + 1], chain(c(z), b)[, j + 1])
    }
    total
  }
}
