# Saving and opening, in the formats that the command and Python share.

fw_save <- function(x, path, force = FALSE) {
  check_class(x, "x", c("fw_run", "fw_model", "fw_result", "fw_report"), "fw_cv(), fw_fit() or fw_report()")
  file <- check_path(path, "path")
  force <- check_flag(force, "force")
  if (inherits(x, "fw_result") || (inherits(x, "fw_run") && endsWith(file, ".html"))) x <- fw_report(x)
  await(
    if (inherits(x, "fw_run")) {
      native("run_save", run_pointer(x), file, force, call_settings()$threads)
    } else if (inherits(x, "fw_model")) {
      native("model_save", model_pointer(x), file, force)
    } else {
      native("text_save", x$html, file, force)
    }
  )
  invisible(path)
}

fw_load <- function(path) {
  path <- check_path(path, "path")
  if (dir.exists(path)) new_run(await(native("run_open", path))) else new_model(await(native("model_open", path)))
}
