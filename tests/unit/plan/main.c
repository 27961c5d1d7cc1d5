/* Tests capture plans: the planner, the interpreter and the recording together. */
#include "trial.h"

int main(void)
{
    int failures = run_ordinary_tests() + run_limit_tests() + run_generated_tests();

    trial_free();
    return failures != 0;
}
