// libonnxruntime is made to need this library, so it runs first in every program that loads it.
#include <stdlib.h>

__attribute__((constructor)) static void turn_telemetry_off(void) {
  const char* choice = getenv("ORT_DISABLE_TELEMETRY");
  if (choice == NULL || *choice == '\0') setenv("ORT_DISABLE_TELEMETRY", "1", 1);
}
