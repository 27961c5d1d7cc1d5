// Holds C++ objects that have vtables.
#include "scene.h"

// NOLINTBEGIN(misc-non-private-member-variables-in-classes): only their layout matters
namespace art
{

struct Shape {
    virtual ~Shape() = default;
    virtual int corners() const = 0;
    void *canvas = nullptr;
};

struct Named {
    virtual ~Named() = default;
    const char *name = "unit square";
};

struct Square : Shape, Named {
    int corners() const override
    {
        return 4;
    }
};

Shape *volatile favourite;

} // namespace art
// NOLINTEND(misc-non-private-member-variables-in-classes)

int main()
{
    auto *square = new art::Square;

    square->canvas = new long(7);
    art::favourite = square;
    announce("square", square);
    announce("canvas", square->canvas);
    announce("favourite", &art::favourite);
    say_ready();
    serve();
}
