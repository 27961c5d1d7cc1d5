/* A library that is loaded late, and is not stripped. */
void through_plugin(void (*function)(void));

__attribute__((noinline, used)) static void inside_plugin(void (*function)(void))
{
    function();
    __asm__ volatile("");
}

void through_plugin(void (*function)(void))
{
    inside_plugin(function);
    __asm__ volatile("");
}
