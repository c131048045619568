# A run that would take minutes.
endless <- function(...) fw_cv(matrix(rnorm(100 * 2000), 100), gl(2, 50), permutations = 100000, checks = FALSE, ...)

thread_count <- function() length(list.files("/proc/self/task"))

test_that("Ctrl-C stops a run, and leaves no thread behind", {
  data <- simulated()
  expected <- quick(data$x, data$class)$predictions
  before <- thread_count()
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  expect_identical(tryCatch(endless(), interrupt = function(condition) "interrupted"), "interrupted")
  expect_identical(quick(data$x, data$class)$predictions, expected)
  expect_lte(thread_count(), before)
})

test_that("a long run shows a progress bar if it is wanted", {
  shown <- function(progress) {
    capture.output(type = "message", {
      setTimeLimit(elapsed = 1.5, transient = TRUE)
      try(endless(progress = progress), silent = TRUE)
      setTimeLimit()
    })
  }
  expect_match(paste(shown(TRUE), collapse = ""), "\\| +[0-9]+%")
  expect_length(shown(FALSE), 0)
})

test_that("forked children work, before and after the parent has, and can return their results", {
  data <- simulated()
  model <- fw_fit(data$x, data$class, checks = FALSE)
  work <- function(seed) list(run = quick(data$x, data$class, seed = seed), predicted = predict(model, data$x))
  for (round in 1:3) {
    forked <- parallel::mclapply(1:4, work, mc.cores = 2, mc.preschedule = FALSE)
    own <- work(round)
    expect_identical(forked[[round]]$predicted, own$predicted)
    expect_identical(forked[[round]]$run$predictions, own$run$predictions)
    expect_identical(forked[[round]]$run$parameters, own$run$parameters)
  }
})

test_that("results depend on neither the threads nor R's generator", {
  data <- simulated()
  state <- .Random.seed
  one <- quick(data$x, data$class, model = "forest(trees=10)", threads = 1)
  expect_identical(.Random.seed, state)
  expect_identical(quick(data$x, data$class, model = "forest(trees=10)", threads = 2)$predictions, one$predictions)
})
