/* --complete, which the shells' scripts in completions/ ask. The man page gives the answer's form.
 */
#ifndef CLI_COMPLETE_H
#define CLI_COMPLETE_H

/* The words are those after the program's name, and the last is being typed. */
void complete_print(char *const *words);

#endif
