// Registers the routines of crates/foldwise-r, and lets what the engine holds survive saveRDS.

#define R_NO_REMAP
#include <Rinternals.h>
#include <R_ext/Altrep.h>
#include <R_ext/Rdynload.h>

void R_init_foldwise_extendr(DllInfo *dll);

// R saves a pointer as NULL, and only an ALTREP class can run code as it is saved. This one is an empty raw
// vector that holds a function. It is saved as that function's result, which is all that readRDS gives back.
static R_altrep_class_t deferred_class;

static R_xlen_t deferred_length(SEXP x) { return 0; }

static void *deferred_data(SEXP x, Rboolean writeable) { return RAW(R_altrep_data2(x)); }

static SEXP deferred_state(SEXP x) {
  SEXP call = PROTECT(Rf_lang1(R_altrep_data1(x)));
  SEXP state = Rf_eval(call, R_BaseEnv);
  UNPROTECT(1);
  return state;
}

static SEXP deferred_unserialize(SEXP class, SEXP state) { return state; }

static SEXP deferred(SEXP arguments) {
  SEXP empty = PROTECT(Rf_allocVector(RAWSXP, 0));
  SEXP vector = R_new_altrep(deferred_class, CADR(arguments), empty);
  UNPROTECT(1);
  return vector;
}

// extendr fills the table of .Call routines, so this one goes in that of .External.
static const R_ExternalMethodDef routines[] = {{"deferred", (DL_FUNC)&deferred, 1}, {NULL, NULL, 0}};

void R_init_foldwise(DllInfo *dll) {
  deferred_class = R_make_altraw_class("deferred", "foldwise", dll);
  R_set_altrep_Length_method(deferred_class, deferred_length);
  R_set_altvec_Dataptr_method(deferred_class, deferred_data);
  R_set_altrep_Serialized_state_method(deferred_class, deferred_state);
  R_set_altrep_Unserialize_method(deferred_class, deferred_unserialize);
  R_registerRoutines(dll, NULL, NULL, NULL, routines);
  R_init_foldwise_extendr(dll);
}
