// Has names to demangle.
mod shapes {
    #[inline(never)]
    pub fn area(side: usize) -> usize {
        side * side
    }
}

fn main() {
    println!("{}", shapes::area(2) + shapes::area(3));
}
