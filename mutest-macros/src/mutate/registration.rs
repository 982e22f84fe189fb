//! Hands a catalog to the harness.

use super::source::Source;
use mutest_core::mutant::Catalog;
use proc_macro2::TokenStream;
use quote::quote;

pub fn of(mut catalog: Catalog, source: &Source) -> proc_macro::TokenStream {
    catalog.source.clear();
    let json = serde_json_wasm::to_string(&catalog).expect("a catalog holds only texts and integers");
    let conditions = catalog.conditions.iter().filter_map(|condition| condition.parse::<TokenStream>().ok());
    let path = source.path.display().to_string();
    let skip_calls = &source.package.skip_calls;
    let allow_noise = source.package.allow_noise.iter().map(|rule| rule.name());
    // Including a file, or reading a variable, is what makes cargo rebuild when it changes.
    let settings = source.package.settings_file.iter().map(|path| path.display().to_string());
    let overflow_checks = source.compiler.overflow_checks();
    let registration = quote! {
        #[allow(unexpected_cfgs)]
        const _: () = {
            #(::core::include_bytes!(#settings);)*
            let _ = (::core::option_env!("MUTEST_SKIP_CALLS"), ::core::option_env!("MUTEST_ALLOW_NOISE"));
            ::mutest::__private::register! {
                Code {
                    catalog: #json,
                    source: ::core::include_str!(#path),
                    conditions: &[#(::core::cfg!(#conditions)),*],
                    skip_calls: &[#(#skip_calls),*],
                    allow_noise: &[#(#allow_noise),*],
                    overflow_checks: #overflow_checks,
                }
            }
        };
    };
    registration.into()
}
