# A handle holds an object of the engine's, and carries it through saveRDS or to another process.

# `pack` turns the pointer into plain R data. It is called only when R serialises the handle: see src/init.c.
new_handle <- function(pointer, pack) {
  handle <- new.env(parent = emptyenv())
  handle$live <- pointer
  handle$packed <- .External("deferred", packer(pointer, pack), PACKAGE = "foldwise")
  handle
}

# R drops the attributes of what this returns, so the data goes inside an unnamed list. A run that cannot be saved
# must not keep its results, or the whole workspace, from being saved.
packer <- function(pointer, pack) {
  force(pointer)
  force(pack)
  function() list(tryCatch(pack(pointer), foldwise_error = identity))
}

is_live <- function(handle) !identical(handle$live, methods::new("externalptr"))

# The data that a handle was saved as.
packed <- function(handle) {
  reason <- if (length(handle$packed)) handle$packed[[1]] else simpleError("it was saved with version = 2")
  if (inherits(reason, "error")) {
    fail(paste("this object was saved without the engine's part of it:", conditionMessage(reason)), "make it again")
  }
  handle$packed[[1]]
}

# The pointer, which `unpack` makes again if the handle has been read back.
pointer_of <- function(handle, unpack) {
  if (!is_live(handle)) handle$live <- unpack(packed(handle))
  handle$live
}

# R cannot see the engine's memory, so a loop over studies would seldom collect the old ones.
allocated <- new.env(parent = emptyenv())
allocated$bytes <- 0

collect_before_allocating <- function(bytes) {
  if (allocated$bytes > 2^29) {
    gc(verbose = FALSE)
    allocated$bytes <- 0
  }
  allocated$bytes <- allocated$bytes + bytes
}
