// Functions whose names are hard to filter. It has no header, so it compiles at once.
namespace ns {
template <class T, int N = 3> struct Box {
    T value;
    Box() : value() {}
    ~Box() {}
    T &get() { return value; }
    T &operator[](int) { return value; }
    int operator*() const { return 1; }
    int operator*(int) const { return 2; }
    int operator/(int) const { return 3; }
    int operator,(int) { return 4; }
    bool operator<(const Box &) const { return true; }
    template <class U> U as() { return U(); }
    template <class U> Box &operator<<(U) { return *this; }
};
template <class T> T *twice(T *) { return 0; }
inline namespace v1 {
int versioned(int) { return 5; }
}
struct __attribute__((abi_tag("tag"))) Plain {
    Plain();
    int x(int) { return 6; }
    int x(const char *) { return 7; }
    int xd() { return 8; }
    int operator()(int) { return 9; }
    operator unsigned long() { return 10; }
    static void *operator new[](unsigned long) throw() { return 0; }
};
Plain::Plain() {}
}
namespace {
int hidden(int) { return 11; }
}
extern "C" int EXCLUDE() { return 12; }
extern "C" int sort() { return 13; }
extern "C" int sort_list() { return 14; }

int run_all()
{
    ns::Box<unsigned long> box;
    struct Local {
        int method() const { return 15; }
    };
    auto lambda = [](int) { return 16; };
    ns::Plain plain;
    new ns::Plain[1];
    box.get(), box[1], *box, box * 2, box / 2, (box, 1), box < box, box.as<float>(), box << 1;
    return !ns::twice(&box) + ns::versioned(1) + plain.x(1) + plain.x("") + plain.xd() + plain(1) +
           (int)(unsigned long)plain + hidden(1) + Local().method() + lambda(1) + EXCLUDE() +
           sort() + sort_list();
}
