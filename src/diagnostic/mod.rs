//! Errors and warnings that point at the place in a file that caused them.

mod source;
mod text;

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

pub use source::Source;
pub use text::{near_miss, printable, shortened};
pub(crate) use text::{shown, synonym};

/// A range of bytes in a [`Source`].
pub type Span = Range<usize>;

/// The result of anything that bad input can make fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and where. Displays as a compiler's message does, with the offending line.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone, Default)]
struct Details {
    message: String,
    help: Option<String>,
    /// Not yet looked up in a source.
    span: Option<Span>,
    /// Where it went wrong, then each place that referred to the one before.
    places: Vec<Place>,
    is_usage: bool,
    /// Other errors that were found together with this one.
    others: Vec<Error>,
}

#[derive(Clone, PartialEq)]
struct Place {
    path: PathBuf,
    excerpt: Option<Excerpt>,
}

#[derive(Clone, PartialEq)]
struct Excerpt {
    line: usize,
    column: usize,
    text: String,
    marked: Span,
}

impl Error {
    /// An error with no place yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// An error in what was asked for, and not in a file: options that make no sense together, or for this scene.
    #[cold]
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(message).into_usage()
    }

    /// The same error, as one of [`usage`](Self::usage).
    pub fn into_usage(mut self) -> Self {
        self.0.is_usage = true;
        self
    }

    /// Whether it is one of [`usage`](Self::usage).
    pub fn is_usage(&self) -> bool {
        self.0.is_usage
    }

    /// Shows `other` after this one.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.0.others.push(other);
        self
    }

    /// An error at a span of the file being read, which [`Source::locate`] later turns into a line and column.
    #[cold]
    pub fn at(span: Span, message: impl Into<String>) -> Self {
        Self::new(message).or_at(span)
    }

    /// An error about a name that is not among the `known` ones, with the likeliest one as a hint.
    #[cold]
    pub fn unknown<'a>(span: Span, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self::unknown_name(what, name, known).or_at(span)
    }

    /// As [`unknown`](Self::unknown), with no place yet.
    #[cold]
    pub fn unknown_name<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let error = Self::new(format!("unknown {what} `{}`", shortened(name)));
        match synonym(name, &known).or_else(|| near_miss(name, known.iter().copied())) {
            Some(likely) => error.help(format!("did you mean `{likely}`?")),
            None if known.is_empty() || known.len() > 40 => error,
            None => error.help(format!("expected one of: {}", known.join(", "))),
        }
    }

    /// Gives the error a span in the file being read, unless it has one.
    pub fn or_at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    /// The span that has not yet been looked up.
    pub(crate) fn span(&self) -> Option<Span> {
        self.0.span.clone()
    }

    /// Adds `offset` to that span, wrapping, for an error from a part of a text.
    pub(crate) fn moved_by(mut self, offset: usize) -> Self {
        self.0.span = self.0.span.take().map(|span| span.start.wrapping_add(offset)..span.end.wrapping_add(offset));
        self
    }

    /// Names the file that an error with no line is about.
    pub fn in_file(mut self, path: &Path) -> Self {
        if self.0.places.is_empty() {
            self.0.places.push(Place { path: path.to_owned(), excerpt: None });
        }
        self
    }

    /// Adds advice on what to do.
    pub fn help(mut self, advice: impl Into<String>) -> Self {
        self.0.help = Some(advice.into());
        self
    }

    /// Adds more advice.
    pub(crate) fn also(mut self, advice: String) -> Self {
        let earlier = self.0.help.take();
        self.help(earlier.into_iter().chain([advice]).collect::<Vec<_>>().join("; "))
    }

    /// Puts what was being done in front of the message.
    pub fn context(mut self, what: impl fmt::Display) -> Self {
        self.0.message = format!("{what}: {}", self.0.message);
        self
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file at fault, if known.
    pub fn path(&self) -> Option<&Path> {
        self.0.places.first().map(|place| place.path.as_path())
    }

    /// The line and column at fault, both counted from 1, if known.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.places.first()?.excerpt.as_ref().map(|excerpt| (excerpt.line, excerpt.column))
    }

    /// The text of this error when it is only a warning.
    pub fn as_warning(&self) -> String {
        self.render(Level::WARNING)
    }

    fn render(&self, level: Level<'_>) -> String {
        let mut group = Group::with_title(level.primary_title(printable(&self.0.message)));
        for (index, Place { path, excerpt }) in self.0.places.iter().enumerate() {
            let path = printable(&path.to_string_lossy());
            let Some(Excerpt { line, text, marked, .. }) = excerpt else {
                group = group.element(Origin::path(path));
                continue;
            };
            let mark = AnnotationKind::Primary.span(marked.clone()).label((index > 0).then_some("named here"));
            group = group.element(Snippet::source(text).path(path).line_start(*line).annotation(mark));
        }
        let help = self.0.help.iter().map(|help| Level::HELP.message(printable(help)));
        Renderer::plain().render(&[group.elements(help)])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Level::ERROR))?;
        self.0.others.iter().try_for_each(|other| write!(f, "\n{other}"))
    }
}

/// The same as `Display`, so that `main` and `unwrap` show the readable form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Refuses a job that needs more memory than the system will give, which would otherwise end the process halfway.
pub fn check_memory(bytes: usize, what: &str) -> Result<()> {
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(bytes);
    // Without a use, the compiler would drop the request.
    std::hint::black_box(&trial);
    granted.map_err(|_| {
        Error::new(format!("{what} would need {} MB of memory, which is more than there is", bytes / 1_000_000))
    })
}
