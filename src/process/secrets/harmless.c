#include "process/secrets/harmless.h"

#define SMALL_NUMBER "-?\\d{1,3}(?:\\.\\d{1,6})?(?:e[-+]?\\d{1,2})?"
#define ROUND_NUMBER "[1-9]\\d?0{2,}|1024|2048|4096|8192"
#define AMOUNT "\\d{1,3}(?i:[kmgt]i?b?|ms|[sh%])"
#define ADDRESS "(?:localhost|\\d{1,3}(?:\\.\\d{1,3}){3})(?::\\d{1,5})?"

#define COMMON_WORD                                                                                \
  "(?i:true|false|yes|no|on|off|none|null|auto|all"                                                \
  "|debug|info|warning|error|critical"                                                             \
  "|cpu|gpu|tpu|cuda(?::\\d\\d?)?|nccl|gloo|mpi|ddp|fsdp|c10d|(?:fp|bf|b?float|int)(?:8|16|32|64)" \
  "|fork|spawn|forkserver|prefork|threads|gthread|gevent|eventlet"                                 \
  "|run|record|launch|start|serve|runserver|master|worker|scheduler|train|fit|eval|predict)"

/* The words of a path are short and of one case, unlike a token that happens to hold slashes. */
#define PATH_WORD "(?:[A-Z]?[a-z0-9\\x80-\\xff]{1,15}+|[A-Z0-9]{1,15}+)(?![A-Za-z0-9\\x80-\\xff])"
#define PATH "(?:[/._-]|" PATH_WORD ")*"
#define FILE_TYPE                                                                                  \
  "(?:py[wz]?|ipynb|sh|ya?ml|jsonl?|toml|ini|cfg|conf|txt|log|[ct]sv|parquet|h5|np[yz]|pkl|pth?"   \
  "|ckpt|safetensors|onnx|gz|tar|zip|svg)"

/* What a web server runs. Any other word after a colon may be a password. */
#define APPLICATION "[a-z_][a-z0-9_.]{0,40}:(?:app|application|create_app\\(\\))"

#define VALUE                                                                                      \
  "(?:\\*\\*\\*|" SMALL_NUMBER "|" ROUND_NUMBER "|" AMOUNT "|" ADDRESS "|" COMMON_WORD             \
  "|" APPLICATION "|\\.\\.?|(?:~|\\.\\.?)?/" PATH "|" PATH "\\." FILE_TYPE ")"

static const char *const shapes[STK_N_HARMLESS] = {
  [STK_HARMLESS_VALUE] = "(?>" VALUE "(?:,|\\z))*",
  [STK_HARMLESS_NAMED_NUMBER] = "\\d{1,5}",
  /* Words may run together in camel case, and have a few digits: "dataDir", "log2file". */
  [STK_HARMLESS_NAME] =
      "[+~]{0,2}(?=[A-Za-z_])(?:[._-]|[A-Z]?[a-z]{1,20}+(?![a-z])|[A-Z]{1,20}+(?![A-Za-z])|\\d{1,3}+(?!\\d)){1,24}",
  [STK_HARMLESS_PROGRAM] = "\\[?[\\w./+~:\\x80-\\xff-]+",
  [STK_HARMLESS_CODE] =
      "from (?:multiprocessing|billiard|joblib)\\.[a-z_.]+ import \\w+; ?\\w+\\((?:[a-z_]+=|\\d+|, )*\\)(?: --multiprocessing-fork)?",
};

gboolean
stk_is_harmless (StkHarmless shape, const char *word)
{
  static GRegex *regexes[STK_N_HARMLESS];

  g_return_val_if_fail (shape < STK_N_HARMLESS && word != NULL, FALSE);

  if (g_once_init_enter (&regexes[shape]))
    {
      g_autofree char *whole = g_strdup_printf ("\\A(?:%s)\\z", shapes[shape]);

      g_once_init_leave (&regexes[shape], g_regex_new (whole, G_REGEX_RAW, 0, NULL));
    }
  return g_regex_match (regexes[shape], word, 0, NULL);
}
