/* Opens its log, says that it is ready, and then for each character of its input: for "l" leaks a
 * file, for "s" a socket, and for any other opens a file and closes it. It echoes each. */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

static void load_template(void)
{
    open("template", O_RDONLY | O_CREAT, 0666);
}

static void send_metric(void)
{
    struct sockaddr_in collector = {AF_INET, htons(8125), {htonl(INADDR_LOOPBACK)}};

    (void)!connect(socket(AF_INET, SOCK_DGRAM, 0), (struct sockaddr *)&collector, sizeof collector);
}

static void handle_request(int kind)
{
    close(open("tidy", O_RDONLY | O_CREAT, 0666));
    if (kind == 'l')
        load_template();
    if (kind == 's')
        send_metric();
}

int main(void)
{
    open("server.log", O_WRONLY | O_CREAT, 0666);
    setbuf(stdout, NULL);
    printf("ready %d\n", getpid());
    for (int kind; (kind = getchar()) != EOF; putchar(kind))
        handle_request(kind);
    return 0;
}
