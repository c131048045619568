# Calling the engine. It works on threads of its own while R polls it, so that R stays free to be interrupted.

native <- function(name, ...) .Call(paste0("wrap__", name), ..., PACKAGE = "foldwise")

# The value of the event that ends some work.
settle <- function(event) {
  if (event$kind == "error") do.call(fail, event$value)
  event$value
}

# Waits for a job, issuing its warnings on the way. Returns a list of its `value` and its `notes`. `answer` turns a
# trial into the arguments of the routine `job_answer`.
follow <- function(job, settings = call_settings(), answer = NULL) {
  force(settings)
  force(job)
  bar <- progress_bar(settings$progress)
  on.exit({
    repeat if (native("job_stop", job)) break
    bar$close()
  })
  notes <- character()
  codes <- character()
  repeat {
    event <- native("job_wait", job)
    value <- event$value
    if (event$kind == "progress") {
      bar$update(value$done, value$total)
    } else if (event$kind == "notes") {
      lapply(value$text[value$is_doubtful], note)
      notes <- c(notes, value$text)
    } else if (event$kind == "warnings") {
      # One that was known before any fit comes again with the result.
      for (at in which(!value$code %in% codes)) warn(value$code[at], value$text[at], settings$strict)
      codes <- c(codes, value$code)
    } else if (event$kind == "trial") {
      output <- answer(value)
      native("job_answer", job, output$ids, output$columns)
    } else {
      return(list(value = settle(event), notes = notes))
    }
    # This is where R acts on Ctrl-C.
    Sys.sleep(0)
  }
}

await <- function(job, settings = call_settings(), answer = NULL) follow(job, settings, answer)$value

# A bar that appears only once the work has taken a second.
progress_bar <- function(is_wanted) {
  started <- Sys.time()
  bar <- NULL
  list(
    update = function(done, total) {
      if (is_wanted && total > 0 && difftime(Sys.time(), started, units = "secs") > 1) {
        if (is.null(bar)) bar <<- utils::txtProgressBar(style = 3, file = stderr())
        utils::setTxtProgressBar(bar, done / total)
      }
    },
    close = function() if (!is.null(bar)) close(bar)
  )
}
