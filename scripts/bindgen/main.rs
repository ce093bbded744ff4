//! The `wasm-bindgen` command, with only the flags that wasm-pack gives it in this project's build.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut bindgen = Bindgen::new();
    bindgen.remove_producers_section(true);
    // The library's default differs from the full command's here.
    bindgen.omit_default_module_path(false);
    let mut out_dir = None;
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        let mut value = || args.next().ok_or(format!("{arg} needs a value"));
        match arg.as_str() {
            "--version" => {
                println!("wasm-bindgen {}", env!("CARGO_PKG_VERSION"));
                return Ok(());
            }
            "--out-dir" => out_dir = Some(value()?),
            "--out-name" => _ = bindgen.out_name(&value()?),
            "--target" if value()? == "web" => _ = bindgen.web(true)?,
            "--omit-default-module-path" => _ = bindgen.omit_default_module_path(true),
            "--no-typescript" => _ = bindgen.typescript(false),
            input if !input.starts_with('-') => _ = bindgen.input_path(input),
            _ => return Err(format!("scripts/bindgen/main.rs does not know this use of {arg}").into()),
        }
    }
    Ok(bindgen.generate(out_dir.ok_or("--out-dir is missing")?)?)
}
