/* A tool whose hooks do nothing, so that all the cost is the gauge's. */
#define EXPORTED __attribute__((visibility("default")))

EXPORTED void enter_function(void) __asm__("__cyg_profile_func_enter");
void enter_function(void)
{
}

EXPORTED void exit_function(void) __asm__("__cyg_profile_func_exit");
void exit_function(void)
{
}
