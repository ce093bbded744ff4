//! The operations that TypeScript calls. `ts/engine/operations` gives the input and the output of each.
//!
//! Every module has the same two-step interface: start a [`Task`], then step it until it answers. Requests and
//! answers are [`Data`], so one glue file and one worker script serve all modules. A task may be set aside at any
//! `await`, so none holds a `RefCell` borrow across one.

#[cfg(feature = "abe")]
mod abe;
#[cfg(feature = "visitor")]
mod handles;
#[cfg(feature = "hazmat")]
mod hazmat;
#[cfg(feature = "visitor")]
mod login;
#[cfg(feature = "policy")]
mod policy;
#[cfg(feature = "reference")]
mod reference;

use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use abke_wire::{Code, Data, Error, Reader, Result, Rng, Writer};
use peak_alloc::PeakAlloc;
use wasm_bindgen::prelude::wasm_bindgen;
use zeroizing_alloc::ZeroAlloc;

// `SelectedCurve`, the one curve that this module is built for.
#[cfg(any(feature = "abe", feature = "hazmat", feature = "reference", feature = "visitor"))]
include!(concat!(env!("OUT_DIR"), "/curve.rs"));

/// Wipes all freed memory, which covers the copies that growing vectors and the glue leave behind.
#[global_allocator]
static ALLOCATOR: ZeroAlloc<PeakAlloc> = ZeroAlloc(PeakAlloc);

#[wasm_bindgen]
extern "C" {
    /// NFC. The platform's tables save a page 70 KB.
    #[wasm_bindgen(js_namespace = ["String", "prototype", "normalize"], js_name = call)]
    fn normalize(text: &str) -> String;
}

/// One call in progress.
#[wasm_bindgen]
pub struct Task(Pin<Box<dyn Future<Output = Result<Data>>>>);

#[wasm_bindgen]
impl Task {
    /// `request` encodes `{ operation, scheme, seed, input }`. The seed is the call's only source of randomness.
    #[wasm_bindgen(constructor)]
    pub fn new(request: Vec<u8>) -> Self {
        abke_policy::use_normalizer(normalize);
        Self(Box::pin(async move {
            let request = Data::read(&mut Reader::new(&request, "request"))?;
            let mut rng = Rng::from_seed(&request.get("seed").array::<32>()?);
            dispatch(&request, &mut rng).await
        }))
    }

    /// Does one slice of the work. The last returns `{ output }` or `{ error }`, encoded.
    pub fn step(&mut self) -> Option<Vec<u8>> {
        let Poll::Ready(result) = self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) else { return None };
        let answer = match result {
            Ok(output) => ("output", output),
            Err(error) => ("error", error.into()),
        };
        Some(Writer::collect(|writer| Data::record([answer]).write(writer)))
    }

    /// The most bytes that were in use at once since this was last asked.
    #[wasm_bindgen(js_name = takePeakBytes)]
    pub fn take_peak_bytes() -> usize {
        let peak = ALLOCATOR.0.peak_usage();
        ALLOCATOR.0.reset_peak_usage();
        peak
    }

    /// Whether a login or an issuance is in progress here.
    #[wasm_bindgen(js_name = holdsState)]
    pub fn holds_state() -> bool {
        #[cfg(feature = "visitor")]
        return handles::any_held();
        #[cfg(not(feature = "visitor"))]
        false
    }
}

/// Operations are named `area.verb`.
async fn dispatch(request: &Data, rng: &mut Rng) -> Result<Data> {
    let (operation, input) = (request.get("operation").text()?, request.get("input"));
    match operation.split_once('.') {
        #[cfg(feature = "abe")]
        Some(("abe", verb)) => abe::run(verb, input, rng).await,
        #[cfg(feature = "hazmat")]
        Some(("hazmat", verb)) => hazmat::run(verb, input, rng).await,
        #[cfg(feature = "visitor")]
        Some(("login", verb)) => login::run(verb, request.get("scheme").text()?, input, rng).await,
        #[cfg(feature = "policy")]
        Some(("policy", verb)) => policy::run(verb, input, rng).await,
        #[cfg(feature = "reference")]
        Some(("reference", verb)) => reference::run(verb, input, rng).await,
        _ => Err(unknown_operation(operation)),
    }
}

fn unknown_operation(name: &str) -> Error {
    Code::Internal.error(format!("This module has no operation {name}"))
}
